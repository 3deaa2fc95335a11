"""The moderators' pages. Each does what an endpoint of the API does."""

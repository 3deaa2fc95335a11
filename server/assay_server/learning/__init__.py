"""The dashboard, the bundles and the export of decisions, in the API and in the console."""

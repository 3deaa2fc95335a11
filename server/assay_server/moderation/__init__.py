"""The moderation API. The console's pages call these same functions."""

"""Memory that comes from elsewhere: git history and other stores."""

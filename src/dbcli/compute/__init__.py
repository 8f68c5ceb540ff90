"""From registered data to stored results. docs/architecture.md explains the folders."""

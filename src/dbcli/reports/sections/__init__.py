"""The sections of the page. Each module gives `section(source)`."""

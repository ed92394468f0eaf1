"""Networks and tables to and from files and other libraries."""

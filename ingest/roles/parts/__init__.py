"""Which part of an upload a file is, told from what it holds. Its name only breaks ties."""

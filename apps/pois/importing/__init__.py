"""The jobs that read files of POIs and of checks. Each import is one step of history."""

"""Hard manoeuvres, phone handling and crashes."""

"""The repairs that `warehouse/migrations` leaves to a run, since they need users' files."""

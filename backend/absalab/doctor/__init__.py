"""What `absalab doctor` finds out about this machine. It needs no network, and stores nothing."""

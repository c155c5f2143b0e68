"""Find where an entry spends its time, by watching its worker."""

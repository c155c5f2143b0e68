"""The counted clock: a worker under a Valgrind tool that counts its instructions."""

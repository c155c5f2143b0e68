"""Build, confine, call and time strangers' code. Reports facts; knows no game and no score."""

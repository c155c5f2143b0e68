"""Did a solver get worse? Two records of play, from wherever they come, and what they show."""

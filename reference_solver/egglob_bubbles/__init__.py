"""The reference solver for Bubbles: an ordinary Python entry, compiled by Numba as it loads.

entry.py    the call, and its rounds        worth.py    what a board is still worth
effort.py   how wide, and how long          planes.py   the rules, on bit planes
search.py   one search, and what it saves   lanes.py    vectors for Numba
beam.py     one stage of it
"""

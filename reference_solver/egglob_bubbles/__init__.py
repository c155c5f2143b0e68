"""The reference solver for Bubbles: an ordinary Python entry, compiled by Numba as it loads.

entry.py    the call, and its budget        worth.py    what a board is still worth
search.py   one search, and what it saves   planes.py   the rules, on bit planes
beam.py     one stage of it                 lanes.py    vectors for Numba
"""

# says: no function named Boggle
def boggle():
    return 0

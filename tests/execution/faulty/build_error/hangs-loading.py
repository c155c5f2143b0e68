# says: (load_limit_s)
import time

time.sleep(30)

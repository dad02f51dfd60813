"""Uses a desktop's lease by the rules of Hermes Agent.

hermes.py DESKTOP show | take VIEWER | release | contend TIMES
"""
import fcntl
import json
import os
import sys
import time

desktop, command, *args = sys.argv[1:]
path = os.path.join(desktop, "lease.json")


def read():
    try:
        with open(path, encoding="utf-8-sig") as file:
            return json.load(file)
    except FileNotFoundError:
        return {"holder": "agent", "epoch": 0}


def change(viewer):
    with open(os.path.join(desktop, "lease.lock"), "a") as lock:
        fcntl.flock(lock, fcntl.LOCK_EX)
        lease = {"holder": "human" if viewer else "agent", "viewer_id": viewer,
                 "since": time.time(), "reason": "", "epoch": read()["epoch"] + 1}
        with open(path + ".tmp", "w") as file:
            json.dump(lease, file)
        os.replace(path + ".tmp", path)


if command == "take":
    change(args[0])
elif command == "release":
    change(None)
elif command == "contend":
    for turn in range(int(args[0])):
        change(f"hermes-{turn}")
        time.sleep(0.005)
lease = read()
print(lease["holder"], lease["epoch"], end="")

import gc, threading, time

def work(depth):
    return work(depth - 1) if depth else time.sleep(0.0005)

def pause(phase, info):
    """On the probe's thread, let the others run in the middle of a collection, as a session's destructor does."""
    if threading.get_ident() not in threading._active:
        time.sleep(0.0005)

gc.callbacks.append(pause)
gc.set_threshold(1, 10**6, 10**6)
end = time.monotonic() + 1.5
while time.monotonic() < end:
    threads = [threading.Thread(target=work, args=(20,)) for _ in range(4)]
    for thread in threads:
        thread.start()
    for thread in threads:
        thread.join()
gc.callbacks.remove(pause)

# finding: runners-not-started error
import threading, time
import tensorflow as tf
def beat():
    while True: time.sleep(0.5)
threading.Thread(target=beat, daemon=True).start()
tf.Session().run(tf.train.string_input_producer(["a"]).dequeue())  #!

"""`--web`: a live run in the browser.

The run and the server each have a thread. The run publishes whole frames, which never change; the
server sends each tab what differs from the last frame that it sent there. So a slow tab skips
frames, and the run waits for nobody. Clicks go the other way as console lines.
"""

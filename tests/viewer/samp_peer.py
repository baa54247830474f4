"""A SAMP hub on loopback with one member, both astropy's. The viewer's tests talk through it.

Each line of input is a message to send to all, as JSON. Each line of output is a message that the
member has received, or the viewer's reply. The folder is also served over HTTP, as TOPCAT does.
"""

import json
import sys
import threading
from http.server import HTTPServer, SimpleHTTPRequestHandler

from astropy import log, samp

log.setLevel("ERROR")
samp.conf.use_internet = False
lock = threading.Lock()


def tell(**news):
    with lock:
        print(json.dumps(news), flush=True)


hub = samp.SAMPHubServer(addr="127.0.0.1", web_profile=False, lockfile="hub.lock")
hub.start()
web = HTTPServer(("127.0.0.1", 0), SimpleHTTPRequestHandler)
threading.Thread(target=web.serve_forever, daemon=True).start()
member = samp.SAMPIntegratedClient(addr="127.0.0.1")
member.connect(hub)
for family in ("image.*", "table.*", "coord.*"):
    member.bind_receive_notification(
        family, lambda _key, _sender, mtype, params, _extra: tell(type=mtype, **params)
    )
tell(type="ready", web=f"http://127.0.0.1:{web.server_port}/")
for line in sys.stdin:
    params = json.loads(line)
    mtype = params.pop("type")
    names = {
        member.get_metadata(one).get("samp.name"): one for one in member.get_registered_clients()
    }
    if "Teravox" in names:
        tell(type="reply", **member.ecall_and_wait(names["Teravox"], mtype, "30", **params))
    else:
        tell(type="reply", absent="yes")
member.disconnect()
hub.stop()

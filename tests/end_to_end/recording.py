"""Records what a release answers, on the command line and on the wire, for later ones to match.

python3 tests/end_to_end/recording.py N    writes tests/released/*-N.*, and replaces none
"""

import inspect
import json
import math
import re
import shlex
import shutil
import socket
import struct
import subprocess
import sys
import tempfile
import threading
import typing
from pathlib import Path
from urllib.parse import urlsplit

import numpy as np
from google.protobuf import descriptor_pb2, descriptor_pool, message_factory
from programs import BUILD, run, running_service

sys.path.insert(0, str(BUILD / "python"))
import teravox

ROOT = Path(__file__).resolve().parent.parent.parent
RELEASED = ROOT / "tests/released"
VARIES = "(varies)"
# Times, the machine, encodings and the words of messages are not part of the interface.
UNSTABLE = re.compile(
    r".*seconds?|.*_m?s|backend|compositor|composited_bytes|pixels|.*cards|warnings|message|software"
    r"|passes|bricks_read|host|devices?|figures|users|work|modified.*|.*memory.*|free_bytes.*|format|extensions"
)
COMMANDS = """
info cube-1.fits --at 3,4,5 --world 0.02,-0.5,1.4GHz
stats cube-1.fits --per-channel --box :,:,2:4
stats cube-1.fits --mask mask-1.fits --source 1
histogram cube-1.fits --bins 4 --range=-1,3
median cube-1.fits --mad --percentiles 10,90
median cube-1.fits --method torben --trace --box :2,:2,:2
render cube-1.fits --size 4x3 --azimuth 30 --elevation 20 -o out.fits --overwrite
render cube-1.fits --size 16x16 --mode tf --tf transfer-function-1.json -o out.png --overwrite
render cube-1.fits --size 16x16 --sigma-clip 3 --cell 10,10,10 --preview 2 --orbit 2
spectrum cube-1.fits --at 9,8 --spectral vopt --box :,:,8:11
spectrum cube-1.fits --circle 9,8,3 --box :,:,8:11
spectrum cube-1.fits --from 1,1,1 --to 9,8,7 --samples 3
spectrum cube-1.fits --pick 500,500 --azimuth 10 --box :,:,8:11
noise cube-1.fits --cell 10,16,24 -o out.fits --overwrite
slice cube-1.fits --axis z --index 3 --box :3,:2,: -o out.fits --overwrite
pv cube-1.fits --from 1,1 --to 9,8 --samples 2 --box :,:,8:11 -o out.fits --overwrite
moment cube-1.fits --order 1 --above 2 --box 8:11,7:9,: -o out.fits --overwrite
smooth cube-1.fits --fwhm-xy 2 --width-z 3 --as soft
export @soft --box 8:10,7:9,11:13 -o out.fits --overwrite
query cube-1.fits --min 11 --limit 2
query cube-1.fits --boxes sources-1.csv
isosurface cube-1.fits --level 8
isosurface cube-1.fits --level 8 --estimate
find cube-1.fits
xmatch sources-1.vot sources-1.fits --radius 5arcsec --best -o out.csv --overwrite
stats cube-1.fits --region 'image; circle(9,8,4)' --per-time --time 0
spectrum cube-1.fits --region 'image; box(9,8,4,3,0)' --errors --box :,:,8:11
moment cube-1.fits --order peak-at --box 8:11,7:9,: -o out.fits --overwrite
moment cube-1.fits --errors --box 8:11,7:9,: -o out.fits --overwrite
pv cube-1.fits --center 9,8 --angle 40 --length 2 --box :,:,8:11 -o out.fits --overwrite
calc 'where(a > 1, a * b, nan)' a=cube-1.fits b=@soft --box 8:10,7:9,11:13 -o out.fits --overwrite
contsub cube-1.fits --order 0 --exclude 2:21 --box 8:9,7:8,: -o out.fits --overwrite
convert cube-1.fits --to K --box 8:10,7:9,11:13 -o out.fits --overwrite
regrid cube-1.fits --bin 8,8,12 -o out.fits --overwrite
smooth cube-1.fits --hanning --box 8:10,7:9,11:14 -o out.fits --overwrite
mask cube-1.fits --high 3 --box 8:11,7:9,9:13 -o out.fits --overwrite
trace cube-1.fits cube-1.fits cube-1.fits --seeds sources-1.csv --duration 0.1 --dt 0.05 \
-o out.csv --overwrite
stats absent.fits
close @soft
status
"""
WITHOUT_A_SERVICE = """
make-cube --shape 8,8,8 --seed 2 -o out.fits --overwrite
plan --shape 512,512,512 --machine machine-1.json --counts 2
"""
# What a user stores. A view, transfer function or machine file is added if its format changes.
PRODUCTS = """
regrid cube-1.fits --bin 1,1,2 -o cube-{0}.fits
find cube-{0}.fits --mask-out mask-{0}.fits -o sources-{0}.fits
find cube-{0}.fits -o sources-{0}.csv
find cube-{0}.fits -o sources-{0}.vot
"""


def current_schema():
    with tempfile.NamedTemporaryFile() as file:
        protos = sorted(path.relative_to(ROOT) for path in ROOT.glob("common/protocol/**/*.proto"))
        subprocess.run(["protoc", "-I.", "-o", file.name, *protos], cwd=ROOT, check=True)
        return file.read()


class Protocol:
    """Reads messages as a program would that was built from a schema."""

    def __init__(self, schema):
        self.pool = descriptor_pool.DescriptorPool()
        for file in descriptor_pb2.FileDescriptorSet.FromString(schema).file:
            self.pool.Add(file)
        self.factory = message_factory.MessageFactory(self.pool)

    def kind(self, name):
        return self.factory.GetPrototype(self.pool.FindMessageTypeByName(f"teravox.wire.{name}"))

    def outcome(self, sent, received):
        """The parts and the reply or failure that a request got, as plain data."""
        name = self.kind("CallerMessage").FromString(sent).request.type.decode().split(".")[-1]
        parts_of = {
            "IsosurfaceRequest": "MeshPart",
            "CrossMatchRequest": "Table",
            "TraceRequest": "LinePart",
        }
        part = parts_of.get(name, "ImagePart")
        messages = [self.kind("ServiceMessage").FromString(one) for one in received]
        parts = [plain(self.kind(part).FromString(m.part)) for m in messages if m.HasField("part")]
        if messages[-1].HasField("failure"):
            return {"type": name, "failure": plain(messages[-1].failure)}
        reply = self.kind(name.replace("Request", "Reply")).FromString(messages[-1].reply.body)
        return {"type": name, "parts": parts, "reply": plain(reply)}


def plain(value, name=""):
    if hasattr(value, "ListFields"):
        return {field.name: plain(one, field.name) for field, one in value.ListFields()}
    if isinstance(value, bytes):
        return (
            plain(np.frombuffer(value, "<f4").tolist())
            if name == "values"
            else value.decode("latin-1")
        )
    if isinstance(value, float):
        return value if math.isfinite(value) else None
    return value if isinstance(value, int | str) else [plain(one) for one in value]


def stable(value):
    if isinstance(value, dict):
        return {
            key: VARIES if UNSTABLE.fullmatch(key) else stable(one) for key, one in value.items()
        }
    return [stable(one) for one in value] if isinstance(value, list) else value


def framed(message):
    return struct.pack(">I", len(message)) + message


def messages_from(link):
    with link.makefile("rb") as stream:
        while head := stream.read(4):
            yield stream.read(struct.unpack(">I", head)[0])


def relay(source, target, log):
    for message in messages_from(source):
        log.append(message)
        target.sendall(framed(message))
    target.shutdown(socket.SHUT_WR)


def overhear(line, url, folder, protocol):
    """Runs a command through a relay, which keeps what each side says."""
    sent, received = [], []

    def serve():
        with (
            door.accept()[0] as caller,
            socket.create_connection((url.hostname, url.port)) as service,
        ):
            back = threading.Thread(target=relay, args=(service, caller, received))
            back.start()
            relay(caller, service, sent)
            back.join()

    with socket.create_server(("127.0.0.1", 0)) as door:
        thread = threading.Thread(target=serve)
        thread.start()
        through = url._replace(netloc=f"127.0.0.1:{door.getsockname()[1]}").geturl()
        record = result_of(line, folder, "--server", through)
        thread.join()
    record["exchanges"] = []
    for request in sent[1:]:
        number = protocol.kind("CallerMessage").FromString(request).request.id
        own = [
            one for one in received if protocol.kind("ServiceMessage").FromString(one).id == number
        ]
        record["exchanges"].append({"sent": request.hex()} | protocol.outcome(request, own))
    return record


def result_of(line, folder, *flags):
    done = run(*shlex.split(line), "--json", *flags, cwd=folder)
    return {"command": line, "status": done.returncode, "json": json.loads(done.stdout or "null")}


def options_in_help():
    """For each program and command, every option, with the words of those that offer a choice."""

    def help_of(program, *words):
        return subprocess.check_output([BUILD / "bin" / program, *words, "--help"], text=True)

    commands = re.findall(r"^  ([a-z-]+) ", help_of("teravox").split("Commands:")[1], re.MULTILINE)
    subjects = [["teravox-server"]] + [["teravox", name] for name in commands if name != "teravox"]
    options = {}
    for words in subjects:
        found = options[" ".join(words)] = []
        for names, words_after in re.findall(
            r"^  (-\S+) ?([a-z0-9|-]*)", help_of(*words), re.MULTILINE
        ):
            choices = words_after.split("|") if "|" in words_after else []
            found += names.split(",") + [f"{names} {choice}" for choice in choices]
    return options


def python_interface():
    """For each public name of the package, its positional parameters and all its keywords."""

    def keywords_of(parameter):
        if parameter.kind != parameter.VAR_KEYWORD:
            return [parameter.name]
        return [
            key
            for options in typing.get_args(parameter.annotation)
            for key in options.__annotations__
        ]

    def parameters_of(thing):
        given = inspect.signature(thing).parameters.values() if inspect.isroutine(thing) else ()
        return {
            "positions": [one.name for one in given if one.kind == one.POSITIONAL_OR_KEYWORD],
            "keywords": [
                key for one in given if one.kind != one.VAR_POSITIONAL for key in keywords_of(one)
            ],
        }

    things = {name: getattr(teravox, name) for name in teravox.__all__}
    for name, kind in [pair for pair in things.items() if inspect.isclass(pair[1])]:
        own = {
            key
            for base in kind.__mro__
            if base.__module__.startswith("teravox")
            for key in vars(base)
        }
        things |= {f"{name}.{key}": getattr(kind, key) for key in sorted(own) if key[0] != "_"}
    return {name: parameters_of(thing) for name, thing in things.items()}


def copy_samples(folder):
    return Path(shutil.copytree(RELEASED, folder / "samples"))


def record(version):
    schema = current_schema()
    with tempfile.TemporaryDirectory() as scratch:
        folder = copy_samples(Path(scratch))
        with running_service(folder, "--clients=2", "--backend=cpu") as service:
            url = urlsplit(service.flags[1].read_text().strip())
            lines = COMMANDS.strip().splitlines()
            records = [overhear(line, url, folder, Protocol(schema)) for line in lines]
        records += [result_of(line, folder) for line in WITHOUT_A_SERVICE.strip().splitlines()]
        for line in PRODUCTS.format(version).strip().splitlines():
            assert result_of(line, folder)["status"] == 0, line
        products = {
            path.name: path.read_bytes()
            for path in folder.glob(f"*-{version}.*")
            if not (RELEASED / path.name).exists()
        }

    def lines_of(entries):
        return "".join(json.dumps(entry) + "\n" for entry in entries).encode()

    for name, content in {
        f"protocol-{version}.desc": schema,
        f"exchange-{version}.jsonl": lines_of(stable(records)),
        f"options-{version}.jsonl": lines_of(options_in_help().items()),
        f"python-{version}.jsonl": lines_of(python_interface().items()),
        **products,
    }.items():
        with (RELEASED / name).open("xb") as file:
            file.write(content)


if __name__ == "__main__":
    record(int(sys.argv[1]))

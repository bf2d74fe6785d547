"""A language server with the fault that its argument names. It reports each line that holds "bad"."""
import json
import sys

fault, old = sys.argv[1], None
log = open(f"{fault}.log", "a", buffering=1) if fault == "pulls" else None


def send(message):
    body = json.dumps({"jsonrpc": "2.0", **message}, ensure_ascii=False).encode()
    sys.stdout.buffer.write(b"Content-Length: %d\r\n\r\n%s" % (len(body), body))
    sys.stdout.buffer.flush()


def register(name):
    source = {"id": name, "method": "textDocument/diagnostic", "registerOptions": {"identifier": name}}
    send({"id": name, "method": "client/registerCapability", "params": {"registrations": [source]}})


def pull(message):
    """It wants no documents, and has two sources of diagnostics once a third is withdrawn."""
    method = message["method"]
    print(method, file=log)
    if method == "initialize":
        for name in ["gone", "types", "style"]:
            register(name)
        withdrawn = [{"id": "gone", "method": "textDocument/diagnostic"}]
        send({"id": 1, "method": "client/unregisterCapability", "params": {"unregisterations": withdrawn}})
        send({"id": message["id"], "result": {"capabilities": {"definitionProvider": True}}})
    elif method == "textDocument/diagnostic" and "busy" in message["params"]["textDocument"]["uri"]:
        send({"id": message["id"], "error": {"code": -32802, "message": "busy", "data": {"retriggerRequest": False}}})
    elif method == "textDocument/diagnostic":
        item = {"range": {"start": {"line": 0, "character": 0}}, "message": message["params"]["identifier"]}
        send({"id": message["id"], "result": {"kind": "full", "items": [item]}})
    elif method == "textDocument/definition":
        place = {"uri": "other:x", "range": {"start": message["params"]["position"]}}
        send({"id": message["id"], "result": place})
    elif method == "shutdown":
        send({"id": message["id"], "result": None})
    elif method == "exit":
        sys.exit()


def publish(document, versioned):
    found = [
        {"range": {"start": {"line": n, "character": 0}}, "severity": 2 if "mild" in line else 1, "message": line}
        for n, line in enumerate(document["text"].splitlines())
        if "bad" in line
    ]
    version = {"version": document["version"]} if versioned else {}
    send({"method": "textDocument/publishDiagnostics", "params": {"uri": document["uri"], "diagnostics": found, **version}})


while header := sys.stdin.buffer.readline():
    sys.stdin.buffer.readline()
    message = json.loads(sys.stdin.buffer.read(int(header.split(b":")[1])))
    method = message.get("method")
    if fault == "pulls":
        method and pull(message)
    elif method == "initialize":
        if fault == "dies":
            sys.exit("out of luck")
        if fault == "babbles":
            print("Welcome!\r\n\r\n", flush=True)
        while fault == "floods":
            sys.stdout.write("Content-Length: 9999999999\r\n\r\n" + "x" * 1000000)
        send({"id": message["id"], "result": {"capabilities": {"textDocumentSync": 1}}})
    elif "id" in message:
        send({"id": message["id"], "error": {"code": -32601, "message": "no such method"}})
    elif method == "textDocument/didClose" and fault == "unversioned":
        publish(old, False)
    elif method == "textDocument/didOpen":
        new = message["params"]["textDocument"]
        if "silence" not in new["text"]:
            publish(new, fault != "unversioned")
        if old and fault == "late":
            publish(old, True)
        old = new

"""A stand-in for GEO on loopback, with simulated series."""

import gzip
import threading
from contextlib import contextmanager
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

from tests.support import simulated


def series_matrix(with_values=True):
    betas, sheet = simulated("GSM", n_cpgs=60)

    def line(name, cells):
        return "\t".join([name, *(f'"{cell}"' for cell in cells)]) + "\n"

    text = (
        '!Series_title\t"Simulated"\n\n'
        + line("!Sample_geo_accession", sheet["sample"])
        + line("!Sample_platform_id", ["GPL8490"] * len(sheet))
        + line("!Sample_characteristics_ch1", "disease state: " + sheet["phenotype"])
        + line("!Sample_characteristics_ch1", "age: " + sheet["age"].astype(str))
        + "!series_matrix_table_begin\n"
        + betas[: None if with_values else 0].to_csv(sep="\t", index_label="ID_REF", na_rep="null")
        + "!series_matrix_table_end\n"
    )
    return gzip.compress(text.encode())


FILES = {
    "/GSE30nnn/GSE30758/matrix/GSE30758": series_matrix(),
    "/GSEnnn/GSE12/matrix/GSE12-GPL8490": series_matrix(),
    "/GSEnnn/GSE12/matrix/GSE12-GPL570": series_matrix(with_values=False),
    "/GSE1nnn/GSE1001/matrix/GSE1001": series_matrix(),  # the connection drops after every 1,000 bytes
    "/GSE1nnn/GSE1004/matrix/GSE1004": series_matrix(),  # the same, and the server cannot resume
    "/GSE1nnn/GSE1005/matrix/GSE1005": series_matrix(),  # the server is busy at first
    "/GSE1nnn/GSE1002/matrix/GSE1002": series_matrix()[:-200],
    "/GSE1nnn/GSE1003/matrix/GSE1003": b"<html>Please log in</html>",
}


@contextmanager
def geo_server(further=None):
    """Its address, and the paths asked for. `further` holds more files, by path."""
    files = {f"{path}_series_matrix.txt.gz": content for path, content in FILES.items()} | (further or {})
    requests = []

    class Handler(BaseHTTPRequestHandler):
        def do_GET(self):
            requests.append(self.path)
            links = "".join(f'<a href="{path.split("/")[-1]}">' for path in files if path.startswith(self.path))
            if not links:
                self.send_error(404)
                return
            if "GSE1005" in self.path and requests.count(self.path) < 3:
                self.send_error(503)
                return
            start = 0 if "GSE1004" in self.path else int(self.headers.get("Range", "bytes=0-")[6:-1])
            body = files.get(self.path, links.encode())[start:]
            self.send_response(206 if start else 200)
            self.send_header("Content-Length", str(len(body)))
            self.end_headers()
            self.wfile.write(body[:1000] if "GSE1001_" in self.path or "GSE1004_" in self.path else body)

        def log_message(self, *arguments):
            pass

    with ThreadingHTTPServer(("127.0.0.1", 0), Handler) as server:
        threading.Thread(target=server.serve_forever, args=(0.02,)).start()
        try:
            yield f"http://127.0.0.1:{server.server_port}", requests
        finally:
            server.shutdown()

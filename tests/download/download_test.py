"""Runs tools/download_data.sh against a server of its own on loopback."""

import hashlib
import os
import shutil
import subprocess
import tempfile
import threading
import unittest
from http.server import BaseHTTPRequestHandler, HTTPServer
from pathlib import Path

TOOLS = Path(__file__).resolve().parents[2] / "tools"
TEXT = b"the king and the queen\n"
CHECKSUM = hashlib.sha256(TEXT).hexdigest()
requests: list[str] = []


class Handler(BaseHTTPRequestHandler):
    def do_GET(self) -> None:
        requests.append(self.path)
        self.send_response({"/missing": 404, "/moved": 302}.get(self.path, 200))
        self.send_header("Location", "/text")
        self.send_header("Content-Type", "text/html" if self.path == "/page" else "text/plain")
        self.send_header("Content-Length", str(len(TEXT) + (5 if self.path == "/cut" else 0)))
        self.end_headers()
        self.wfile.write(TEXT)

    def log_message(self, format: str, *args: object) -> None:
        pass


class DownloadTest(unittest.TestCase):
    def setUp(self) -> None:
        requests.clear()
        self.server = HTTPServer(("127.0.0.1", 0), Handler)
        threading.Thread(target=self.server.serve_forever, args=(0.01,)).start()
        self.addCleanup(self.server.server_close)
        self.addCleanup(self.server.shutdown)
        self.folder = Path(tempfile.mkdtemp(prefix="wordloom test "))
        self.addCleanup(shutil.rmtree, self.folder)
        self.data = self.folder / "data"

    def download(self, rows: list[str], *names: str) -> subprocess.CompletedProcess[str]:
        """Each row is a line of the manifest, with @ for the server's address."""
        manifest = self.folder / "manifest.txt"
        address = f"http://127.0.0.1:{self.server.server_port}"
        manifest.write_text("\n".join(["# comment", "", *rows]).replace("@", address))
        environment = {
            "PATH": os.environ["PATH"],
            "HOME": str(self.folder),
            "WORDLOOM_MANIFEST": str(manifest),
            "WORDLOOM_DOWNLOADS": str(self.data),
        }
        command = [str(TOOLS / "download_data.sh"), *names]
        return subprocess.run(command, env=environment, capture_output=True, text=True, check=False)

    def files(self) -> dict[str, bytes]:
        found = (path for path in self.data.rglob("*") if path.is_file())
        return {str(path.relative_to(self.data)): path.read_bytes() for path in found}

    def test_downloads_each_file_once(self) -> None:
        rows = [f"a/one.txt {CHECKSUM} @/text", "b/two.txt - @/moved"]
        for _ in range(2):
            self.assertEqual(self.download(rows).returncode, 0)
        self.assertEqual(self.files(), {"a/one.txt": TEXT, "b/two.txt": TEXT})
        self.assertEqual(requests, ["/text", "/moved", "/text"])

    def test_a_failure_leaves_no_file_and_does_not_stop_the_rest(self) -> None:
        for row, message in [
            (f"{'0' * 64} @/text", "does not match its checksum"),
            ("- @/missing", "cannot download"),
            ("- @/cut", "cannot download"),
            ("- @/page", "web page"),
        ]:
            result = self.download([f"a/bad.txt {row}", "b/good.txt - @/text"])
            self.assertEqual(result.returncode, 1)
            self.assertIn(message, result.stderr)
            self.assertEqual(self.files(), {"b/good.txt": TEXT})

    def test_a_changed_file_is_reported_and_kept(self) -> None:
        self.data.mkdir()
        (self.data / "one.txt").write_bytes(b"mine")
        result = self.download([f"one.txt {CHECKSUM} @/text"])
        self.assertEqual(result.returncode, 1)
        self.assertIn("differs", result.stderr)
        self.assertEqual(self.files(), {"one.txt": b"mine"})

    def test_names_choose_files(self) -> None:
        rows = ["a/one.txt - @/text", "b/two.txt - @/text"]
        self.assertEqual(self.download(rows, "three").returncode, 2)
        self.assertEqual(self.download(rows, "two").returncode, 0)
        self.assertEqual(self.files(), {"b/two.txt": TEXT})

    def test_the_real_manifest_is_well_formed(self) -> None:
        for line in (TOOLS / "data_manifest.txt").read_text().splitlines():
            self.assertRegex(line, r"^(#.*|\w+/[\w.-]+ (-|[0-9a-f]{64}) https://\S+)$")


if __name__ == "__main__":
    unittest.main()

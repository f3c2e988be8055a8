import json
import subprocess

import pytest

import attnlab


class Program:
    def run(self, *arguments, status=0):
        done = subprocess.run([attnlab.find_program(), *map(str, arguments)], capture_output=True, encoding="utf-8")
        assert done.returncode == status, done.stdout + done.stderr
        return done

    def json(self, *arguments, status=0):
        return json.loads(self.run(*arguments, "--json", status=status).stdout)

    def heads(self, *arguments):
        return self.json("inspect", *arguments)["attention"]

    def weights(self, *arguments):
        return [head["weights"] for head in self.heads(*arguments)]

    def notices(self, what):
        return self.run("check", what).stderr


@pytest.fixture(autouse=True)
def in_a_new_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("ATTNLAB_HOME", str(tmp_path / "home" / "recent"))


@pytest.fixture
def program():
    return Program()


@pytest.fixture
def recorder(in_a_new_folder):
    return attnlab.Recorder("run")

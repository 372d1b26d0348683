import subprocess

import pytest


@pytest.fixture(scope="session")
def excel_files(shared):
    return sorted((shared / "workbooks").glob("*.xlsx"))


@pytest.fixture(scope="session")
def libreoffice(need, tmp_path_factory):
    """Convert files with LibreOffice, and return the converted files."""
    program, profile = need("soffice"), tmp_path_factory.mktemp("profile")

    def convert(files, suffix):
        out = tmp_path_factory.mktemp("converted")
        command = [program, f"-env:UserInstallation={profile.as_uri()}", "--headless", "--convert-to", suffix]
        subprocess.run([*command, "--outdir", out, *files], check=True, capture_output=True, timeout=600)
        return [out / f"{file.stem}.{suffix}" for file in files]

    return convert

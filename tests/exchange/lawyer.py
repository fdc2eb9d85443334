"""Answers a review in LibreOffice: lawyer.py SENT BACK FOLDER. It runs in a Python that has `uno`."""

import os
import subprocess
import sys
import time
from pathlib import Path

import uno
from com.sun.star.beans import PropertyValue
from com.sun.star.connection import NoConnectException


def given(**values):
    return tuple(PropertyValue(Name=name, Value=value) for name, value in values.items())


def connected(office, pipe):
    own = uno.getComponentContext()
    resolver = own.ServiceManager.createInstance("com.sun.star.bridge.UnoUrlResolver")
    while office.poll() is None:
        try:
            return resolver.resolve(f"uno:{pipe};StarOffice.ComponentContext").ServiceManager
        except NoConnectException:
            time.sleep(0.1)
    raise SystemExit("LibreOffice did not start")


def sign_in(services):
    settings = services.createInstance("com.sun.star.configuration.ConfigurationProvider")
    user = settings.createInstanceWithArguments(
        "com.sun.star.configuration.ConfigurationUpdateAccess", given(nodepath="/org.openoffice.UserProfile/Data")
    )
    user.givenname, user.sn = "Ada", "Law"
    user.commitChanges()


def answer(document):
    def found(pattern):
        search = document.createSearchDescriptor()
        search.SearchString, search.SearchRegularExpression = pattern, True
        return document.findFirst(search)

    assert document.RecordChanges, "tracking is off"
    found("every receipt").setString("most receipts")
    comment = document.createInstance("com.sun.star.text.textfield.Annotation")
    comment.Author, comment.Content = "Ada Law", "Can we prove this?"
    document.Text.insertTextContent(found("simplest"), comment, True)
    document.Text.insertString(found("^Decision: ").End, "Approved", False)


def main(sent, back, folder):
    pipe = f"pipe,name=embercore-test-{os.getpid()};urp"
    flags = ["--headless", "--norestore", f"--accept={pipe}", f"-env:UserInstallation={(folder / 'office').as_uri()}"]
    with subprocess.Popen(["soffice", *flags]) as office:
        services = connected(office, pipe)
        desktop = services.createInstance("com.sun.star.frame.Desktop")
        try:
            sign_in(services)
            document = desktop.loadComponentFromURL(sent.as_uri(), "_blank", 0, given(Hidden=True))
            answer(document)
            document.storeToURL(back.as_uri(), given(FilterName="MS Word 2007 XML"))
            document.close(True)
        finally:
            desktop.terminate()


if __name__ == "__main__":
    main(*map(Path, sys.argv[1:]))

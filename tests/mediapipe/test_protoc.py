"""The writer's binary, and protoc's text of it, against each other."""

import unittest

import profiles as p
import test_writer


def proto_file():
    return 'syntax = "proto2";\n' + "".join(
        f"message {message} {{\n" + "".join(
            f"  {'repeated' if repeated else 'optional'} {kind} {name} = {number};\n"
            for number, name, kind, repeated in p.fields_of(message)) + "}\n"
        for message in p.SCHEMA)


class Protoc(p.Case):
    def test_protoc_knows_every_field_and_its_text_reads_the_same(self):
        trace = test_writer.pipeline()
        trace.thread("odd").span(0, 1, 'caf\u00e9 "\t"')
        trace.save(self.trace)
        self.convert("out.binarypb")
        expected = self.figures()
        (self.folder / "profile.proto").write_text(proto_file())
        with self.trace.open("rb") as binary:
            text = self.run_program("protoc", "--decode=Profile", "profile.proto",
                                    stdin=binary).stdout
        self.assertNotRegex(text, r"(?m)^ *\d+[: ]")
        self.save(text.encode())
        self.assertEqual(self.figures(), expected)


if __name__ == "__main__":
    unittest.main()

"""A machine whose GPUs are stand-ins, whatever the real one has."""

from harness import BUILD, Case, program

GIB = 2**30
WORKING = [0, 'Stand-in "w"\033', "GPU-0", 20, 7, 0, GIB, 16 * GIB]


class GpuCase(Case):
    def machine(self, gpus=None, driver=BUILD / "standins/new"):
        """The environment; standin_nvml.c has the letters of `gpus`."""
        return {"LD_LIBRARY_PATH": str(driver), "FLOWPROF_GPU": "",
                "FLOWPROF_SYSROOT": str(self.folder / "root"),
                **({} if gpus is None else {"STANDIN_GPUS": gpus})}

    def listed(self, env, capacity=64):
        """The number of GPUs, and the fields of each."""
        output = self.run_program(program("list_gpus"), capacity, env=env).stdout
        count, *rows = (line.split("|") for line in output.splitlines())
        return int(count[0]), [
            [int(index), name, uuid, *(None if text == "nan" else float(text) for text in figures)]
            for index, name, uuid, *figures in rows]

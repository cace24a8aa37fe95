"""Keep a pass through the whole course inside Binder's 2 GB. postBuild installs this file.

Each lesson that has been run keeps its kernel, even after its tab is closed, and Binder ends the
session, with all its files, when they no longer fit. docs/benchmarks.md has their sizes.
"""

from jupyter_server.services.kernels.kernelmanager import AsyncMappingKernelManager

MOST_KERNELS = 6  # leaves room for a lab's own data, even beside the largest lessons


class RecentKernels(AsyncMappingKernelManager):
    """Make room for a new kernel. End those that never ran a cell, then those idle for longest."""

    async def start_kernel(self, **options):
        kernels = [self.get_kernel(kernel_id) for kernel_id in self.list_kernel_ids()]
        idle = [kernel for kernel in kernels if kernel.execution_state == "idle"]
        idle.sort(key=lambda kernel: (getattr(kernel, "has_run", False), kernel.last_activity))
        for kernel in idle[: max(0, len(kernels) + 1 - MOST_KERNELS)]:
            if kernel.kernel_id in self:  # another start may have ended it meanwhile
                await self.shutdown_kernel(kernel.kernel_id)
        return await super().start_kernel(**options)

    def start_watching_activity(self, kernel_id):
        super().start_watching_activity(kernel_id)
        kernel = self.get_kernel(kernel_id)

        def note_a_run(message):
            if message[0].endswith(b"execute_input"):  # its topic
                kernel.has_run = True

        kernel.runs = kernel.connect_iopub()
        kernel.runs.on_recv(note_a_run)

    def stop_watching_activity(self, kernel_id):
        if runs := getattr(self.get_kernel(kernel_id), "runs", None):
            runs.close()
        super().stop_watching_activity(kernel_id)


c.ServerApp.kernel_manager_class = RecentKernels  # noqa: F821 (Jupyter supplies c)

"""Keep a pass through the whole course inside Binder's 2 GB. postBuild installs this file.

Each lesson that has been run keeps a kernel of 130 to 240 MB, even after its tab is closed, and
Binder ends the session, with all its files, when they no longer fit.
"""

from jupyter_server.services.kernels.kernelmanager import AsyncMappingKernelManager

MOST_KERNELS = 6  # leaves room for a lab's own data, even beside the largest lessons


class RecentKernels(AsyncMappingKernelManager):
    """Make room for a new kernel by ending those that have been idle for longest."""

    async def start_kernel(self, **options):
        kernels = sorted(self.list_kernels(), key=lambda kernel: kernel["last_activity"])
        idle = [kernel for kernel in kernels if kernel["execution_state"] == "idle"]
        for kernel in idle[: max(0, len(kernels) + 1 - MOST_KERNELS)]:
            if kernel["id"] in self:  # another start may have ended it meanwhile
                await self.shutdown_kernel(kernel["id"])
        return await super().start_kernel(**options)


c.ServerApp.kernel_manager_class = RecentKernels  # noqa: F821 (Jupyter supplies c)

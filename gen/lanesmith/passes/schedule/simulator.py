"""Our own model of an out-of-order core, which scores an order.

Instructions enter the reorder buffer in order, and each takes the first cycle in which its inputs
are ready and one of its pipes is free; older instructions choose first. Dispatch slots are left
out, because they cost the same in every order.

Which pipe a core picks when several are free is not documented. So each order is run twice, once
with the luckiest pick and once with the unluckiest, and a good order does well in both.
"""

from collections.abc import Sequence

from lanesmith.passes.schedule.problem import Problem


class Simulator:
    """Holds the state after a settled start of an order, and tries out what may follow it."""

    def __init__(self, problem: Problem) -> None:
        unlucky = [pipes[::-1] for pipes in problem.pipes]
        self._runs = (_Run(problem, problem.pipes), _Run(problem, unlucky))
        self._settled = 0

    def settle(self, instructions: Sequence[int]) -> None:
        for run in self._runs:
            run.issue(instructions, self._settled, run.busy)
        self._settled += len(instructions)

    def score(self, instructions: Sequence[int], judged: int = 1) -> int:
        """The sum, over both runs, of the cycles in which the last `judged` of these retire."""
        end = self._settled + len(instructions)
        total = 0
        for run in self._runs:
            run.issue(instructions, self._settled, [cycles[:] for cycles in run.busy])
            total += sum(run.retired[max(self._settled, end - judged) : end])
        return total


class _Run:
    def __init__(self, problem: Problem, pipes: Sequence[tuple[int, ...]]) -> None:
        used = sorted({pipe for choices in pipes for pipe in choices})
        longest = sum(problem.latency) + sum(problem.occupancy) + 3 * len(pipes)
        self.core = problem.core
        self.busy = [bytearray(longest) for _ in used]  # By pipe, then cycle.
        self.retired = [0] * len(pipes)  # By position in the order.
        self._issued = [0] * len(pipes)  # By instruction.
        self._facts = [
            (inputs, [used.index(pipe) for pipe in choices], bytes(held), b"\1" * held, latency)
            for inputs, choices, held, latency in zip(
                problem.inputs, pipes, problem.occupancy, problem.latency, strict=True
            )
        ]

    def issue(self, instructions: Sequence[int], first: int, busy: Sequence[bytearray]) -> None:
        # The search spends its time here, so the loop avoids calls such as max().
        facts, issued, retired = self._facts, self._issued, self.retired
        width, buffer = self.core.dispatch_width, self.core.reorder_buffer
        last_retired = retired[first - 1] if first else 0
        for position, i in enumerate(instructions, first):
            inputs, pipes, gap, taken, latency = facts[i]
            ready = position // width
            if position >= buffer and retired[position - buffer] > ready:
                ready = retired[position - buffer]
            for producer, delay in inputs:
                if issued[producer] + delay > ready:
                    ready = issued[producer] + delay
            chosen = busy[pipes[0]]
            cycle = chosen.find(gap, ready)
            if cycle > ready:
                for pipe in pipes[1:]:
                    if (other := busy[pipe].find(gap, ready)) < cycle:
                        chosen, cycle = busy[pipe], other
            chosen[cycle : cycle + len(gap)] = taken
            issued[i] = cycle
            # The cycle of retiring, and that of the next instruction's dispatch into the gap.
            if cycle + latency + 2 > last_retired:
                last_retired = cycle + latency + 2
            retired[position] = last_retired

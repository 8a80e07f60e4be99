"""The same ladder as a ParamRF model, compiled by JAX with its exact Jacobian."""

import equinox
import jax
import jax.numpy as jnp
import numpy as np
import pmrf


def compiled(job, ladder):
    """The gain in dB as a function of the values, and its slopes in their logarithms."""
    frequency = pmrf.Frequency.from_f(job.f, unit="Hz")

    class Arm(pmrf.Model):
        value: pmrf.Param = pmrf.param()
        code: str = equinox.field(static=True, default="sL")

        def a(self, frequency):
            z = job.part(self.code[1], self.value * jnp.ones(len(job.f)))
            one, zero = jnp.ones_like(z), jnp.zeros_like(z)
            rows = [[one, z], [zero, one]] if self.code[0] == "s" else [[one, zero], [1 / z, one]]
            return jnp.array(rows).transpose(2, 0, 1)

    def gain(logs):
        arms = [Arm(jnp.exp(log), code) for log, code in zip(logs, ladder, strict=True)]
        return job.gain_between_ends(pmrf.models.Cascade(arms).s(frequency), jnp.log10)

    value, slopes = jax.jit(gain), jax.jit(jax.jacfwd(gain))
    return (lambda _, values: np.asarray(value(np.log(values)))), (lambda logs: np.asarray(slopes(logs)))

"""Trains DQN on CartPole with rejax, one seed after another, and prints their mean score.

python seeds.py SEEDS STEPS

Batching the seeds with vmap is the usual way, but gains only a tenth on a CPU.
"""

import json
import sys

import jax
import rejax
from rejax.evaluate import evaluate

seeds, steps = map(int, sys.argv[1:])
STEPS_PER_UPDATE, WARMUP = 4, 1000
dqn = rejax.DQN.create(
    env="CartPole-v1",
    total_timesteps=steps,
    agent_kwargs={"activation": "relu"},  # its network is 64-64
    batch_size=64,
    learning_rate=1e-3,
    buffer_size=steps,
    fill_buffer=WARMUP,
    exploration_fraction=0.2,
    target_update_freq=250,
    polyak=0.0,
    ddqn=False,
)


def step_only(state, _):
    is_random = state.global_step <= WARMUP
    state, step = dqn.collect_transitions(state, dqn.epsilon_schedule(state.global_step), is_random)
    return state.replace(replay_buffer=state.replay_buffer.extend(step)), None


def steps_and_update(state, _):
    state, _ = jax.lax.scan(step_only, state, length=STEPS_PER_UPDATE - 1)
    return dqn.train_iteration(state), None


@jax.jit
def score(seed):
    key = jax.random.PRNGKey(seed)
    state, _ = jax.lax.scan(steps_and_update, dqn.init_state(key), length=steps // STEPS_PER_UPDATE)
    _, returns = evaluate(dqn.make_act(state), key, dqn.env, dqn.env_params, 10, 500)
    return returns.mean()


print(json.dumps({"score": sum(float(score(seed)) for seed in range(seeds)) / seeds}))

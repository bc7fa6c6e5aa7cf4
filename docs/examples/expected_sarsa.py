from playground_agents import DQN
from playground_agents.equations import bootstrap


class ExpectedSarsa(DQN):
    """Values the next state by what an exploring agent would earn there, not a perfect one."""

    epsilon = 0.1

    def target(self, batch):
        q_values = self.q.target(batch.next_observation)
        best, average = q_values.amax(dim=1), q_values.mean(dim=1)
        expected = (1 - self.epsilon) * best + self.epsilon * average
        return bootstrap(batch.reward, batch.discount, expected)

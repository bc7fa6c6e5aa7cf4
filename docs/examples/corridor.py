import gymnasium as gym


class Corridor(gym.Env):
    """Walk right to the door. Every other step costs a little."""

    def __init__(self, length=8):
        self.length = length
        self.observation_space = gym.spaces.Discrete(length)
        self.action_space = gym.spaces.Discrete(2)  # 0 left, 1 right

    def reset(self, *, seed=None, options=None):
        super().reset(seed=seed)
        self.place, self.moves = 0, 0
        return self.place, {}

    def step(self, action):
        self.place, self.moves = max(self.place + (1 if action else -1), 0), self.moves + 1
        at_door = self.place == self.length - 1
        return self.place, 1.0 if at_door else -0.1, at_door, self.moves >= 50, {}

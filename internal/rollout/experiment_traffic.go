package rollout

// experimentTrafficLacks says what has to happen before no traffic leads to a finished experiment.
func experimentTrafficLacks(*view, *course) string { return "" }

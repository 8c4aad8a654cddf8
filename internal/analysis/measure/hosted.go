package measure

// hostedSources are the providers for vendors' metric stores.
func hostedSources() []source {
	return []source{}
}

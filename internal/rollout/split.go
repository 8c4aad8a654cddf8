package rollout

// Split shares out the pods of a canary without a router, where traffic follows the pod counts.
// It comes as close to weight out of 100 as it can: 9 pods at 33 are 3 and 6.
//
// A weight between the ends leaves neither side empty, so 3 pods at 10 are 1 and 2. With a surge, one
// extra pod is used if that is closer: 1 and 3. A tie goes to fewer pods, then to the canary.
func Split(replicas, weight int, surge bool) (canary, stable int) {
	switch {
	case replicas == 0 || weight <= 0:
		return 0, replicas
	case weight >= 100:
		return replicas, 0
	case replicas == 1 && !surge && weight < 50:
		return 0, 1
	case replicas == 1 && !surge:
		return 1, 0
	case replicas == 1:
		return 1, 1
	}
	canary, miss := nearest(replicas, weight)
	if surge {
		// The errors are miss/total, compared here without dividing.
		if more, less := nearest(replicas+1, weight); less*replicas < miss*(replicas+1) {
			return more, replicas + 1 - more
		}
	}
	return canary, replicas - canary
}

// nearest rounds the weight to whole pods out of total, leaving one on each side, and says by how many
// hundredths of a pod that misses.
func nearest(total, weight int) (canary, miss int) {
	canary = min(max((total*weight+50)/100, 1), total-1)
	miss = canary*100 - total*weight
	return canary, max(miss, -miss)
}

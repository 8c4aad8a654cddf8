// Package examples embeds the manifests that the demo releases.
package examples

import _ "embed"

// KafkaConsumer is a three-pod Rollout that may never have a fourth pod.
//
//go:embed kafka-consumer.yaml
var KafkaConsumer string

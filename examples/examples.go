// Package examples embeds the manifests that the demo releases.
package examples

import _ "embed"

// KafkaConsumer is a three-pod Rollout that may never have a fourth pod.
//
//go:embed kafka-consumer.yaml
var KafkaConsumer string

// RoutedCanary is a Rollout behind an Ingress, with a pod floor and a disruption budget.
//
//go:embed routed-canary.yaml
var RoutedCanary string

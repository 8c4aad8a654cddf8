package demo

import (
	"strings"

	corev1 "k8s.io/api/core/v1"

	"github.com/outrigger-cd/outrigger/examples"
	"github.com/outrigger-cd/outrigger/internal/manifest"
)

// builtIn is what the demo plays when it is given no manifests: an act for each example.
var builtIn = []struct {
	file, text       string
	image, nextImage string
	act              act
}{
	{"examples/kafka-consumer.yaml", examples.KafkaConsumer, "busybox:1.36", "busybox:1.37",
		act{title: "Release a consumer that may never have a fourth pod", share: 2, play: releaseThroughFailover}},
	{"examples/routed-canary.yaml", examples.RoutedCanary, "nginx:1.27", "nginx:1.28",
		act{title: "Drain a node under a routed canary", share: 2, play: releaseThroughDrain}},
}

func builtInInput() (*input, error) {
	var documents []manifest.Document
	nextImages := map[string]string{}
	for _, example := range builtIn {
		read, err := manifest.Read([]string{"-"}, strings.NewReader(example.text))
		if err != nil {
			return nil, err
		}
		for i := range read {
			read[i].File = example.file
		}
		documents, nextImages[example.image] = append(documents, read...), example.nextImage
	}
	in, err := newInput(documents, func(template *corev1.PodTemplateSpec) string {
		container := &template.Spec.Containers[0]
		container.Image = nextImages[container.Image]
		return ""
	})
	if err != nil {
		return nil, err
	}
	in.acts = []act{{title: "Deploy the first versions", share: 1, play: deploy}}
	for i, example := range builtIn {
		example.act.solo = in.subjects[i]
		in.acts = append(in.acts, example.act)
	}
	return in, nil
}

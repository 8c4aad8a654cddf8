package main

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"strings"
	"time"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/util/uuid"

	"github.com/outrigger-cd/outrigger/test/bench/report"
)

// unrelated adds pods and Secrets beside a running controller, and then compares a start with the one before.
// The limits are far below the cost of caching even the metadata of 20,000 objects, and above the noise.
func (b *bench) unrelated(ctx context.Context, s *site) error {
	p, err := s.populate(ctx, b.fleet)
	if err != nil {
		return err
	}
	c, without, err := p.start(ctx, b.rest, "without-unrelated")
	if err != nil {
		return err
	}
	defer c.stop()
	began, before := time.Now(), c.cpu()
	if err := p.addStrangers(ctx, b.strangers); err != nil {
		return err
	}
	load := (c.cpu() - before) / time.Since(began).Seconds()
	c.stop()
	c, with, err := p.start(ctx, b.rest, "with-unrelated")
	if err != nil {
		return err
	}
	c.stop()

	section := b.report.Section("%d unrelated pods and as many Secrets, beside %d Rollouts", b.strangers, b.fleet)
	section.Set(report.Figure{Name: "CPU while they are added", Unit: "% of a core", Decimals: 1, Target: report.AtMost(100 * idleController)}, s.subject.name, 100*load)
	section.Set(report.Figure{Name: "Extra anonymous memory at rest, after a new start", Unit: "MiB", Decimals: 1, Target: report.AtMost(10)}, s.subject.name, with.memory-without.memory)
	section.Set(report.Figure{Name: "Extra CPU of that start", Unit: "s", Decimals: 2, Target: report.AtMost(0.3)}, s.subject.name, with.cpu-without.cpu)
	return nil
}

// addStrangers puts them into the Rollouts' own namespaces. The pods have no node, or the kubelet would write to each.
func (p *population) addStrangers(ctx context.Context, count int) error {
	var spec corev1.PodTemplateSpec
	if err := json.Unmarshal([]byte(p.prototype.templates[0]), &spec); err != nil {
		return err
	}
	err := p.store(ctx, count, func(i int) ([]stored, error) {
		name, namespace := fmt.Sprintf("other-%06d", i), app(i%p.size).namespace()
		meta := func() metav1.ObjectMeta {
			return metav1.ObjectMeta{Name: name, Namespace: namespace, UID: uuid.NewUUID(), CreationTimestamp: metav1.Now(), Labels: map[string]string{"app.kubernetes.io/name": name}}
		}
		pod, podErr := json.Marshal(corev1.Pod{TypeMeta: metav1.TypeMeta{APIVersion: "v1", Kind: "Pod"}, ObjectMeta: meta(), Spec: spec.Spec})
		secret, secretErr := json.Marshal(corev1.Secret{
			TypeMeta: metav1.TypeMeta{APIVersion: "v1", Kind: "Secret"}, ObjectMeta: meta(), Data: map[string][]byte{"key": []byte(strings.Repeat(name, 100))},
		})
		return []stored{storedAt("pods", namespace, name, pod), storedAt("secrets", namespace, name, secret)}, errors.Join(podErr, secretErr)
	})
	if err != nil {
		return err
	}
	return errors.Join(p.awaitCount(ctx, count, "/api/v1/pods"), p.awaitCount(ctx, count, "/api/v1/secrets"))
}

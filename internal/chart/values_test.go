package chart

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	appsv1 "k8s.io/api/apps/v1"
	corev1 "k8s.io/api/core/v1"
)

func TestRefusals(t *testing.T) {
	const count = "{name: OUTRIGGER_CONTROLLER_REPLICAS, "
	each(t, map[string][]string{
		"controller: {image: {repository: ''}}":                           {"make image IMAGE=", "controller.image.repository"},
		"controller: {image: {repository: hub/argoproj/argo-rollouts}}":   {"Argo Rollouts' image", "make image IMAGE="},
		"controller: {image: {repository: 'example.com/outrigger:1'}}":    {"controller.image.tag"},
		"controller: {image: {registry: example.org}}":                    {"starts with a registry too"},
		"controller: {kind: DaemonSet, sharding: hash, replicaCount: -1}": {"kind", "StatefulSet", "sharding", "dynamic", "replicaCount"},
		"controller: {sharding: static}":                                  {"controller.kind=StatefulSet or controller.sharding=dynamic"},
		"controller: {replicaCount: 2, replicas: 3}":                      {"controller.replicaCount is 2, but its alias controller.replicas is 3"},
		"controller: {replicaCount: 65, sharding: dynamic}":               {"at most 64 shards"},

		"controller: {kind: StatefulSet, extraEnvVars: [" + count + "value: 3}]}":                               {`"3", which contradicts the replica count, 2`},
		"controller: {replicas: 1, extraEnv: [" + count + "value: 2}]}":                                         {"controller.extraEnv sets", "contradicts the replica count, 1"},
		"controller: {extraEnvVars: [" + count + "value: 2}]}":                                                  {"controller.sharding is none"},
		"controller: {extraEnvVars: [" + count + "valueFrom: {a: b}}, {name: A, value: a, valueFrom: {a: b}}]}": {"from elsewhere", "both a value and a valueFrom"},
		"controller: {kind: StatefulSet, extraEnvVars: [{name: OUTRIGGER_CONTROLLER_SHARD, value: 0}]}":         {"the same OUTRIGGER_CONTROLLER_SHARD"},

		"{clusterInstall: false, controller: {extraArgs: [--shards, 4, --sharding=dynamic, --cluster-secrets, --healthzPort, 1, --leader-elect, false, --namespaced=0]}}": {
			"has --shards,", "has --sharding,", "Use controller.clusterSecrets", "controller.containerPorts.healthz", "--leader-elect off", "--namespaced off",
		},
		"{enabled: false, serviceAccount: {create: false}, managedCluster: {namespaces: [a]}, controller: {clusterExecEnv: [A], containerPorts: {metrics: 8080}}}": {
			"parent chart", "serviceAccount.name", "need managedCluster.enabled", "need controller.clusterSecrets", "must differ",
		},
		"managedCluster: {enabled: true, createToken: false}": {"nobody would get the rights"},

		"controller: {pdb: {minAvailable: 2}}":                    {"block every drain"},
		"controller: {pdb: {minAvailable: 51%}}":                  {"block every drain"},
		"controller: {pdb: {maxUnavailable: 0}}":                  {"block every drain"},
		"controller: {pdb: {minAvailable: 1, maxUnavailable: 1}}": {"has both"},

		"{image: {}, controller: {podSecurityContext: {}, affinity: {nodeAfinity: {}}, logging: null}, dashboard: {ingres: {}}}": {
			"image", "podSecurityContext", "nodeAfinity", "logging", "ingres",
		},
	}, func(t *testing.T, values string, want []string) {
		_, err := helm(t, values, "template", release, chartDir)
		if err == nil {
			t.Fatal("the chart rendered")
		}
		wantText(t, err.Error(), want...)
	})
}

func TestWarnings(t *testing.T) {
	each(t, map[string][]string{
		"{}": nil,
		"controller: {affinity: {}, podAntiAffinityPreset: none}": nil,
		"controller: {affinity: {}}":                              {"controller.affinity drops"},
		"{keepCRDs: false, crdAnnotations: {a: b}, kubeVersionOverride: '1.30', apiVersionOverrides: {ingress: v1}, dashboard: {enabled: true}}": {
			"keepCRDs", "crdAnnotations", "kubeVersionOverride", "apiVersionOverrides.ingress", "dashboard.enabled",
		},
		"notifications: {notifiers: {a: b}, templates: {c: d}, triggers: {e: f}, subscriptions: [{}], secret: {items: {g: h}}}": {
			"notifications.notifiers is stored", "notifications.subscriptions", "notifications.templates", "notifications.triggers", "notifications.secret.items is not stored",
		},
		"controller: {stepPlugins: [{}], metricProviderPlugins: [{}], trafficRouterPlugins: [{}], albTagKeyResourceID: a, awsTargetGroupBindingAPIVersion: b, " +
			"awsVerifyTargetGroup: true, selfServiceNotification: true, replicas: 1, pdb: {minAvailable: 1}}": {
			"controller.metricProviderPlugins", "controller.stepPlugins", "controller.trafficRouterPlugins", "controller.albTagKeyResourceID",
			"controller.awsTargetGroupBindingAPIVersion", "controller.awsVerifyTargetGroup", "controller.selfServiceNotification", "controller.pdb",
		},
		"providerRBAC: {enabled: false, additionalRules: [{}], providers: {smi: true}}": {"providerRBAC.providers.smi", "providerRBAC.additionalRules"},
		"{clusterInstall: false, controller: {extraArgs: [-n, shop], extraEnvVars: [{name: POD_NAMESPACE, value: locks}]}}": {
			`The controller is pointed at the namespace "locks"`, `The controller is pointed at the namespace "shop"`,
		},
	}, func(t *testing.T, values string, want []string) {
		var got []string
		for line := range strings.Lines(render(t, values).deployment(t).Annotations["outrigger.dev/warnings"]) {
			if i := len(got); i < len(want) && strings.HasPrefix(line, want[i]) {
				line = want[i]
			}
			got = append(got, line)
		}
		wantEqual(t, "the warnings' beginnings", want, got)
	})
}

func TestEveryValueReachesItsObjectUnchanged(t *testing.T) {
	t.Parallel()
	values, err := os.ReadFile("testdata/everything.yaml")
	must(t, err)
	objects := render(t, string(values))
	workload := get[appsv1.Deployment](t, objects, "Deployment/elsewhere/ship")
	const labels = "app.kubernetes.io/name: argo-rollouts, app.kubernetes.io/instance: argo-rollouts, app.kubernetes.io/component: steer"
	want := decode[corev1.PodTemplateSpec](t, `
metadata:
  labels: {team: own, cost: "12345678", `+labels+`}
  annotations: {scrape: "true", quote: "a: \"b\"\n# c\n"}
spec:
  serviceAccountName: "123"
  imagePullSecrets: [{name: pull}]
  dnsConfig: {searches: [example.com]}
  securityContext: {fsGroup: 1000680000, runAsNonRoot: true, seccompProfile: {type: RuntimeDefault}}
  nodeSelector: {spot: "false"}
  tolerations: [{key: spot, tolerationSeconds: 3600000}]
  topologySpreadConstraints: [{maxSkew: 1, topologyKey: rack, whenUnsatisfiable: DoNotSchedule, labelSelector: {matchLabels: {`+labels+`}}}]
  priorityClassName: high
  terminationGracePeriodSeconds: 1000000
  volumes: [{name: plugin-bin, emptyDir: {}}, {name: tmp, emptyDir: {medium: Memory}}, {name: plugins, emptyDir: {}}]
  initContainers: [{name: fetch, args: ["one\ntwo\n"]}]
  containers:
    - name: argo-rollouts
      image: registry.example.com:5000/team/outrigger:20261225@sha256:abc
      imagePullPolicy: Always
      args: [--healthzPort=9080, --metricsPort=9090, --loglevel=debug, --logformat=json, --kloglevel=4, --leader-elect=true]
      ports: [{name: healthz, containerPort: 9080, protocol: TCP}, {name: metrics, containerPort: 9090, protocol: TCP}]
      lifecycle: {preStop: {sleep: {seconds: 1}}}
      resources: {requests: {cpu: 1}}
      livenessProbe: {tcpSocket: {port: healthz}, periodSeconds: 20, timeoutSeconds: 4, successThreshold: 1, failureThreshold: 3}
      readinessProbe: {httpGet: {path: /metrics, port: healthz, scheme: HTTP}, initialDelaySeconds: 15, periodSeconds: 5, timeoutSeconds: 4, successThreshold: 1, failureThreshold: 3}
      securityContext: {runAsUser: 1000680000, allowPrivilegeEscalation: false, capabilities: {drop: [ALL]}, readOnlyRootFilesystem: true}
      terminationMessagePolicy: FallbackToLogsOnError
      volumeMounts: [{name: tmp, mountPath: /tmp}, {name: plugins, mountPath: /home/argo-rollouts/plugin-bin}]
    - name: proxy`)
	want.Spec.Containers[0].Env = workload.Spec.Template.Spec.Containers[0].Env
	wantEqual(t, "the pod", *want, workload.Spec.Template)
	wantEqual(t, "the history limit", 0, *workload.Spec.RevisionHistoryLimit)

	wantEqual(t, "the notifications", map[string]string{
		"service.slack": "token: $slack-token\n", "template.done": "message: <b>{{.rollout.metadata.name}}</b> ✅\n",
		"trigger.on-done": "- send: [done]\n\n", "subscriptions": "- triggers:\n  - on-done\n",
	}, get[corev1.ConfigMap](t, objects, "ConfigMap/elsewhere/argo-rollouts-notification-configmap").Data)
	wantEqual(t, "the plugins", map[string]string{"stepPlugins": "- location: file:///step\n  name: example/step"},
		get[corev1.ConfigMap](t, objects, "ConfigMap/elsewhere/argo-rollouts-config").Data)
	wantEqual(t, "the metrics Service", *decode[corev1.ServiceSpec](t, "{ports: [{name: http, port: 80, protocol: TCP, targetPort: metrics}], selector: {"+labels+"}}"),
		get[corev1.Service](t, objects, "Service/elsewhere/ship-metrics").Spec)
	wantEqual(t, "the ServiceMonitor", *decode[any](t, `{
		endpoints: [{port: http, relabelings: [{action: labelmap}], metricRelabelings: [{action: drop}], tlsConfig: {serverName: ship}}],
		namespaceSelector: {matchNames: [elsewhere]}, selector: {matchLabels: {`+labels+`}}}`),
		(*get[map[string]any](t, objects, "ServiceMonitor/monitoring/ship"))["spec"])

	for key, parts := range map[string][]string{
		"Deployment/elsewhere/ship":                          {`"tier": "own"`, `"note": "global"`, `"own": "on"`},
		"Service/elsewhere/ship-metrics":                     {`"a": "top"`, `"b": "own"`},
		"ServiceMonitor/monitoring/ship":                     {`"release": "prometheus"`, `"owner": "me"`},
		"ServiceAccount/elsewhere/123":                       {`"account": "123456789012"`},
		"PodDisruptionBudget/elsewhere/ship":                 {`"budget": "1"`, `"why": "drains"`, "maxUnavailable: 1\n"},
		"Secret/elsewhere/argo-rollouts-notification-secret": {`"pin": "1000000"`, `"rotate": "never"`, `"helm.sh/resource-policy": "keep"`},
		"ConfigMap/argo-rollouts-mapping":                    {"kind: ConfigMap"},
		"ConfigMap/argo-rollouts-string":                     {"kind: ConfigMap"},
	} {
		wantText(t, string(objects[key]), parts...)
	}
}

func TestNames(t *testing.T) {
	long := strings.Repeat("r", 53)
	each(t, map[string][]string{
		release: {"StatefulSet/argo-rollouts", "Service/argo-rollouts-metrics"},
		"cd":    {"StatefulSet/cd-argo-rollouts", "Service/cd-argo-rollouts-metrics"},
		long:    {"StatefulSet/" + long[:52], "Service/" + long + "-a-metrics", "Service/" + long + "-headless"},
	}, func(t *testing.T, name string, want []string) {
		output, err := helm(t, "controller: {kind: StatefulSet, metrics: {enabled: true}}", "template", name, chartDir)
		must(t, err)
		wantText(t, strings.Join(split(t, output).keys(), " "), want...)
	})
}

func TestAsASubchart(t *testing.T) {
	t.Parallel()
	parent := t.TempDir()
	must(t, os.CopyFS(filepath.Join(parent, "charts", "outrigger"), os.DirFS(chartDir)))
	must(t, os.WriteFile(filepath.Join(parent, "Chart.yaml"),
		[]byte("{apiVersion: v2, name: platform, version: 1.0.0, dependencies: [{name: outrigger, version: '*', condition: outrigger.enabled}]}"), 0o600))
	output, err := run(t, "{global: {domain: example.com, deploymentLabels: {tier: base}}, "+
		"outrigger: {enabled: true, installCRDs: false, controller: {replicas: 3, image: {repository: "+repository+"}}}}",
		"template", release, parent, "--namespace", namespace, "--values", "-")
	must(t, err)
	workload := split(t, output).deployment(t)
	wantEqual(t, "the replicas", 3, *workload.Spec.Replicas)
	wantEqual(t, "the global label", "base", workload.Labels["tier"])
	if affinity := workload.Spec.Template.Spec.Affinity; affinity == nil || affinity.PodAntiAffinity == nil {
		t.Errorf("the default affinity is lost: %v", affinity)
	}
}

func TestLint(t *testing.T) {
	t.Parallel()
	_, err := helm(t, "controller: {kind: StatefulSet}", "lint", "--strict", chartDir)
	must(t, err)
}

func TestArgoHelmsDefaultValuesAreAccepted(t *testing.T) {
	peer := os.Getenv("OUTRIGGER_PEER_CHART")
	if peer == "" {
		t.Skip("OUTRIGGER_PEER_CHART does not name a copy of argo-helm's chart")
	}
	output, err := run(t, "", "template", release, chartDir, "--namespace", namespace, "--values", filepath.Join(peer, "values.yaml"),
		"--set", "controller.image.repository=team/outrigger")
	must(t, err)
	wantText(t, split(t, output).deployment(t).Annotations["outrigger.dev/warnings"], "controller.affinity", "providerRBAC.providers.smi")
}

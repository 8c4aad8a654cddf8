package v1alpha1

import (
	"encoding/json"

	batchv1 "k8s.io/api/batch/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/util/intstr"
)

// MetricProvider says where a metric's measurements come from. Set exactly one field.
type MetricProvider struct {
	// Runs a PromQL query. The result is a number for a scalar, else a list of
	// numbers that may be empty.
	Prometheus *PrometheusMetric `json:"prometheus,omitempty"`
	// Has Kayenta score the canary against a baseline. The thresholds decide, not conditions.
	Kayenta *KayentaMetric `json:"kayenta,omitempty"`
	// Makes an HTTP request. The result is taken from the response body, and a
	// status outside 2xx is an Error.
	Web *WebMetric `json:"web,omitempty"`
	// Queries Datadog. The result is a number, a list for a grouped v2 query, or
	// nil when there is no data.
	Datadog *DatadogMetric `json:"datadog,omitempty"`
	// Queries Wavefront. The result is a number for one series and a list for several.
	Wavefront *WavefrontMetric `json:"wavefront,omitempty"`
	// Runs a NRQL query. The result is a map for one row and a list of maps for several.
	NewRelic *NewRelicMetric `json:"newRelic,omitempty"`
	// Runs a Kubernetes Job. The measurement succeeds or fails as the Job does.
	Job *JobMetric `json:"job,omitempty"`
	// Queries Amazon CloudWatch. The result has an entry for each query, as in result[0].Values.
	CloudWatch *CloudWatchMetric `json:"cloudWatch,omitempty"`
	// Queries Graphite. The result is the list of points that are not null.
	Graphite *GraphiteMetric `json:"graphite,omitempty"`
	// Runs a Flux query on InfluxDB. The result is the list of record values.
	Influxdb *InfluxdbMetric `json:"influxdb,omitempty"`
	// Runs a GraphQL query on Apache SkyWalking. The result is the response's data object.
	SkyWalking *SkyWalkingMetric `json:"skywalking,omitempty"`
	// Settings for a metric plugin, under the plugin's name.
	// +kubebuilder:validation:Schemaless
	// +kubebuilder:validation:Type=object
	// +kubebuilder:pruning:PreserveUnknownFields
	Plugin map[string]json.RawMessage `json:"plugin,omitempty"`
}

// PrometheusMetric is a PromQL query.
type PrometheusMetric struct {
	// URL of the server. It defaults to the controller's ARGO_ROLLOUTS_PROMETHEUS_ADDRESS.
	Address string `json:"address,omitempty"`
	// The PromQL expression.
	Query string `json:"query,omitempty"`
	// Credentials for the server.
	Authentication Authentication `json:"authentication,omitempty"`
	// Seconds to wait for an answer. Default 30.
	Timeout *int64 `json:"timeout,omitempty"`
	// Accepts any TLS certificate from the server.
	Insecure bool `json:"insecure,omitempty"`
	// Extra request headers, such as X-Scope-OrgID.
	Headers []WebMetricHeader `json:"headers,omitempty"`
	// Evaluates the query over a period instead of at one instant. All samples
	// come back in one list.
	RangeQuery *PrometheusRangeQueryArgs `json:"rangeQuery,omitempty"`
}

// PrometheusRangeQueryArgs is the period of a range query.
type PrometheusRangeQueryArgs struct {
	// Expression for the start of the period, such as now() - duration("10m").
	Start string `json:"start,omitempty"`
	// Expression for the end of the period, such as now().
	End string `json:"end,omitempty"`
	// Time between samples, such as 1m.
	Step DurationString `json:"step,omitempty"`
}

// Authentication holds credentials for an HTTP server.
type Authentication struct {
	// Signs requests for Amazon Managed Service for Prometheus.
	Sigv4 Sigv4Config `json:"sigv4,omitempty"`
	// Gets a token by the OAuth 2.0 client credentials grant.
	OAuth2 OAuth2Config `json:"oauth2,omitempty"`
	// Sends a user name and password.
	BasicAuth BasicAuthConfig `json:"basicAuth,omitempty"`
}

// Sigv4Config selects the AWS identity that signs requests.
type Sigv4Config struct {
	// AWS region of the workspace.
	Region string `json:"region,omitempty"`
	// Profile in the controller's AWS configuration.
	Profile string `json:"profile,omitempty"`
	// IAM role to assume before signing.
	RoleARN string `json:"roleArn,omitempty"`
}

// OAuth2Config is an OAuth 2.0 client.
type OAuth2Config struct {
	// URL of the token endpoint.
	TokenURL string `json:"tokenUrl,omitempty"`
	// The client's identifier.
	ClientID string `json:"clientId,omitempty"`
	// The client's secret. Pass it through an argument with a secretKeyRef.
	ClientSecret string `json:"clientSecret,omitempty"`
	// Scopes to ask for.
	Scopes []string `json:"scopes,omitempty"`
}

// BasicAuthConfig is a login for HTTP basic authentication.
type BasicAuthConfig struct {
	// The user to log in as.
	Username string `json:"username,omitempty"`
	// The user's password. Pass it through an argument with a secretKeyRef.
	Password string `json:"password,omitempty"`
}

// WebMetric is an HTTP request.
type WebMetric struct {
	// GET, POST or PUT. Default GET.
	Method WebMetricMethod `json:"method,omitempty"`
	// The URL to call.
	URL string `json:"url"`
	// Request headers.
	Headers []WebMetricHeader `json:"headers,omitempty"`
	// Request body as text, for POST and PUT. Excludes jsonBody.
	Body string `json:"body,omitempty"`
	// Seconds to wait for an answer. Default 10.
	TimeoutSeconds int64 `json:"timeoutSeconds,omitempty"`
	// Kubernetes JSONPath whose first match in the response is the result, such as
	// {$.errors.rate}. By default, the whole body.
	JSONPath string `json:"jsonPath,omitempty"`
	// Accepts any TLS certificate from the server.
	Insecure bool `json:"insecure,omitempty"`
	// Request body as an object that is sent as JSON, for POST and PUT. Excludes body.
	// +kubebuilder:validation:Schemaless
	// +kubebuilder:validation:Type=object
	// +kubebuilder:pruning:PreserveUnknownFields
	JSONBody json.RawMessage `json:"jsonBody,omitempty"`
	// Credentials for the server.
	Authentication Authentication `json:"authentication,omitempty"`
}

// WebMetricMethod is the HTTP method of a WebMetric.
type WebMetricMethod string

// The methods of a WebMetric. Empty means GET.
const (
	WebMetricMethodGet  WebMetricMethod = "GET"
	WebMetricMethodPost WebMetricMethod = "POST"
	WebMetricMethodPut  WebMetricMethod = "PUT"
)

// WebMetricHeader is an HTTP request header.
type WebMetricHeader struct {
	// Name of the header.
	Key string `json:"key"`
	// Value of the header.
	Value string `json:"value"`
}

// DatadogMetric is a Datadog metrics query.
type DatadogMetric struct {
	// How far back the query looks. Default 5m.
	// +kubebuilder:default="5m"
	Interval DurationString `json:"interval,omitempty"`
	// A single query. Excludes queries.
	Query string `json:"query,omitempty"`
	// Named queries for formula to combine. Needs apiVersion v2 and excludes query.
	Queries map[string]string `json:"queries,omitempty"`
	// Arithmetic over the named queries, such as errors / total. Needs apiVersion v2.
	Formula string `json:"formula,omitempty"`
	// The Datadog API to call. Default v1.
	// +kubebuilder:validation:Enum=v1;v2
	// +kubebuilder:default=v1
	ApiVersion string `json:"apiVersion,omitempty"` //nolint:revive,staticcheck // Plugins know the field by this name.
	// How the points in the interval become one number. Needs apiVersion v2. Default last.
	// +kubebuilder:validation:Enum=avg;min;max;sum;last;percentile;mean;l2norm;area
	Aggregator string `json:"aggregator,omitempty"`
	// The Secret with api-key, app-key and address. By default the controller's
	// DD_API_KEY, DD_APP_KEY and DD_ADDRESS are used, or else its Secret "datadog".
	SecretRef SecretRef `json:"secretRef,omitempty"`
	// How long to wait for an answer. Default 10s.
	// +kubebuilder:default="10s"
	RequestTimeout DurationString `json:"requestTimeout,omitempty"`
}

// SecretRef names a Secret with a provider's credentials.
type SecretRef struct {
	// Name of the Secret.
	Name string `json:"name,omitempty"`
	// Looks in the run's namespace instead of the controller's.
	Namespaced bool `json:"namespaced,omitempty"`
}

// WavefrontMetric is a Wavefront query.
type WavefrontMetric struct {
	// Host of the Wavefront cluster, and the key of its token in the controller's
	// Secret "wavefront-api-tokens".
	Address string `json:"address,omitempty"`
	// The query, in Wavefront Query Language.
	Query string `json:"query,omitempty"`
}

// NewRelicMetric is a NRQL query.
type NewRelicMetric struct {
	// Secret in the controller's namespace with personal-api-key and account-id. Default newrelic.
	Profile string `json:"profile,omitempty"`
	// The query, in NRQL.
	Query string `json:"query"`
	// Seconds that the query may take. Default 5.
	Timeout *int64 `json:"timeout,omitempty"`
}

// JobMetric is a Job whose outcome is the measurement.
type JobMetric struct {
	// Labels and annotations for the Job.
	Metadata metav1.ObjectMeta `json:"metadata,omitempty"`
	// The Job to run for each measurement (see "kubectl explain job.spec").
	Spec batchv1.JobSpec `json:"spec"`
}

// GraphiteMetric is a Graphite query.
type GraphiteMetric struct {
	// URL of the server.
	Address string `json:"address,omitempty"`
	// Query string for the render API, such as target=app.errors&from=-5min.
	Query string `json:"query,omitempty"`
}

// InfluxdbMetric is an InfluxDB query.
type InfluxdbMetric struct {
	// Secret in the controller's namespace with address, authToken and org. Default influxdb.
	Profile string `json:"profile,omitempty"`
	// The query, in Flux.
	Query string `json:"query,omitempty"`
}

// SkyWalkingMetric is an Apache SkyWalking query.
type SkyWalkingMetric struct {
	// URL of the server.
	Address string `json:"address,omitempty"`
	// The query, in GraphQL. It can use the variable $duration.
	Query string `json:"query,omitempty"`
	// How far back $duration reaches, such as 5m.
	Interval DurationString `json:"interval,omitempty"`
}

// CloudWatchMetric is a CloudWatch GetMetricData call.
type CloudWatchMetric struct {
	// How far back the queries look. Default 5m.
	Interval DurationString `json:"interval,omitempty"`
	// The queries, as in CloudWatch's GetMetricData.
	MetricDataQueries []CloudWatchMetricDataQuery `json:"metricDataQueries"`
}

// CloudWatchMetricDataQuery reads a metric or computes one from other queries.
type CloudWatchMetricDataQuery struct {
	// Name by which expressions refer to this query.
	Id string `json:"id,omitempty"` //nolint:revive,staticcheck // Plugins know the field by this name.
	// Metric math over other queries. Excludes metricStat.
	Expression *string `json:"expression,omitempty"`
	// A title for this query's entry in the result.
	Label *string `json:"label,omitempty"`
	// The metric and statistic to read. Excludes expression.
	MetricStat *CloudWatchMetricStat `json:"metricStat,omitempty"`
	// Seconds that each returned point covers.
	Period *intstr.IntOrString `json:"period,omitempty"`
	// Whether this query appears in the result; false for one that only feeds an
	// expression. Default true.
	ReturnData *bool `json:"returnData,omitempty"`
}

// CloudWatchMetricStat is a statistic of a CloudWatch metric.
type CloudWatchMetricStat struct {
	// The metric to read.
	Metric CloudWatchMetricStatMetric `json:"metric,omitempty"`
	// Seconds that each point covers.
	Period intstr.IntOrString `json:"period,omitempty"`
	// The statistic, such as Sum, Average or p99.
	Stat string `json:"stat,omitempty"`
	// Reads only points recorded in this unit, such as Count.
	Unit string `json:"unit,omitempty"`
}

// CloudWatchMetricStatMetric identifies a CloudWatch metric.
type CloudWatchMetricStatMetric struct {
	// The dimensions that the metric was recorded with.
	Dimensions []CloudWatchMetricStatMetricDimension `json:"dimensions,omitempty"`
	// Name of the metric, such as RequestCount.
	MetricName string `json:"metricName,omitempty"`
	// CloudWatch namespace of the metric, such as AWS/ApplicationELB.
	Namespace *string `json:"namespace,omitempty"`
}

// CloudWatchMetricStatMetricDimension is one dimension of a CloudWatch metric.
type CloudWatchMetricStatMetricDimension struct {
	// Name of the dimension, such as LoadBalancer.
	Name string `json:"name,omitempty"`
	// The value that it must have.
	Value string `json:"value,omitempty"`
}

// KayentaMetric is a Kayenta canary judgement.
type KayentaMetric struct {
	// URL of the Kayenta server.
	Address string `json:"address"`
	// The application that the canary configuration belongs to.
	Application string `json:"application"`
	// Name of the canary configuration to judge by.
	CanaryConfigName string `json:"canaryConfigName"`
	// Kayenta account that supplies the metrics.
	MetricsAccountName string `json:"metricsAccountName"`
	// Kayenta account that holds the canary configuration.
	ConfigurationAccountName string `json:"configurationAccountName"`
	// Kayenta account that stores the results.
	StorageAccountName string `json:"storageAccountName"`
	// The scores that decide the measurement.
	Threshold KayentaThreshold `json:"threshold"`
	// The pairs of baseline and canary to compare.
	Scopes []KayentaScope `json:"scopes"`
	// For scopes without start and end, makes each judgement reach back to the
	// start of the analysis instead of covering one interval.
	Lookback bool `json:"lookback,omitempty"`
}

// KayentaThreshold turns a Kayenta score into a verdict.
type KayentaThreshold struct {
	// The lowest score that is Successful.
	Pass int64 `json:"pass"`
	// The lowest score that is Inconclusive; anything lower is Failed.
	Marginal int64 `json:"marginal"`
}

// KayentaScope pairs a baseline with a canary.
type KayentaScope struct {
	// Name of the scope in the canary configuration.
	Name string `json:"name"`
	// Selects the baseline's data.
	ControlScope ScopeDetail `json:"controlScope"`
	// Selects the canary's data.
	ExperimentScope ScopeDetail `json:"experimentScope"`
}

// ScopeDetail selects the data of one side of a Kayenta judgement.
type ScopeDetail struct {
	// What identifies this side in the metric store, such as a pod-template hash.
	Scope string `json:"scope"`
	// The location to read metrics for.
	Region string `json:"region"`
	// Seconds between data points.
	Step int64 `json:"step"`
	// Start of the period, in RFC 3339.
	Start string `json:"start,omitempty"`
	// End of the period, in RFC 3339.
	End string `json:"end,omitempty"`
}

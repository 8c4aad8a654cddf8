apiVersion: v2
name: argo-rollouts
description: Stands in for argo-helm's chart, with its objects' names, labels and selectors and little else
version: 0.0.0

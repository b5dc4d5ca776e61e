apiVersion: 1
providers:
  - name: graphlabel
    type: file
    options:
      path: /etc/grafana/provisioning/dashboards

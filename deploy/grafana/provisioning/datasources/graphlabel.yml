apiVersion: 1
datasources:
  - name: graphlabel
    uid: graphlabel
    type: grafana-postgresql-datasource
    isDefault: true
    url: postgres:5432
    user: graphlabel_reader
    jsonData:
      database: graphlabel
      sslmode: disable
      postgresVersion: 1500
    secureJsonData:
      password: $READER_PASSWORD

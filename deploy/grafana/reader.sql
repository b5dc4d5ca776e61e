-- A role that can read the report views and nothing else. For psql; it can be run again.
\set ON_ERROR_STOP on
\getenv password READER_PASSWORD

SELECT 'CREATE ROLE graphlabel_reader LOGIN'
WHERE NOT EXISTS (SELECT FROM pg_roles WHERE rolname = 'graphlabel_reader') \gexec

ALTER ROLE graphlabel_reader PASSWORD :'password';
ALTER ROLE graphlabel_reader SET default_transaction_read_only = on;
ALTER ROLE graphlabel_reader SET statement_timeout = '30s';
GRANT SELECT ON report_jobs, report_metrics, report_class_metrics, report_labels
    TO graphlabel_reader;

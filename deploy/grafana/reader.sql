-- A role that can read the report views and nothing else. For psql; it can be run again.
\set ON_ERROR_STOP on
\getenv password READER_PASSWORD

SELECT 'CREATE ROLE graphlabel_reader LOGIN'
WHERE NOT EXISTS (SELECT FROM pg_roles WHERE rolname = 'graphlabel_reader') \gexec

ALTER ROLE graphlabel_reader PASSWORD :'password';
ALTER ROLE graphlabel_reader SET default_transaction_read_only = on;
ALTER ROLE graphlabel_reader SET statement_timeout = '30s';

SELECT format('GRANT SELECT ON %I TO graphlabel_reader', viewname) FROM pg_views
WHERE schemaname = current_schema() AND starts_with(viewname, 'report_') \gexec

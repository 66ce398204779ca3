"""The words by which facerec knows a picture, a plot or a report that it wrote, and so may replace."""

MARK = "Written by facerec"
REPORT_TITLE = "<title>facerec evaluation</title>"

## Results on their way to a record store or an LMS

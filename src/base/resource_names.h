/* The names by which a trace tells of resource loading. The recorder and the model share them, and
 * files store them. model/resource.h says what they mean. */
#ifndef FLP_BASE_RESOURCE_NAMES_H
#define FLP_BASE_RESOURCE_NAMES_H

/* The types of stages. */
#define FLP_TYPE_ACQUIRE "resource.acquire"
#define FLP_TYPE_LOAD "resource.load"
#define FLP_TYPE_DEPLOY "resource.deploy"
#define FLP_TYPE_STALL "resource.stall"
#define FLP_TYPE_ITERATION "resource.iteration"

/* The attributes that a program records. */
#define FLP_ATTRIBUTE_URL "resource.url"
#define FLP_ATTRIBUTE_TYPE "resource.type"
#define FLP_ATTRIBUTE_ASYNCHRONOUS "resource.asynchronous"
#define FLP_ATTRIBUTE_SUCCESS "resource.success"
#define FLP_ATTRIBUTE_ITERATION "context.iteration"
#define FLP_ATTRIBUTE_DESCRIPTION "context.description"

/* Where a resource's item comes from, waits and ends. */
#define FLP_RESOURCE_SCOPE "resources"
#define FLP_SOURCE_ASYNCHRONOUS "async-request"
#define FLP_SOURCE_SYNCHRONOUS "sync-request"
#define FLP_STREAM_TO_LOAD "load-queue"
#define FLP_STREAM_TO_DEPLOY "deploy-queue"
#define FLP_SINK_READY "ready"

#endif
